- id: notedesk-check
  name: notedesk check
  description: Finds what has rotted in a tree of agent notes. Give its folder in args.
  entry: notedesk check
  language: python
  pass_filenames: false
  # pre-commit counts no deleted file as changed, and a deletion is what breaks links.
  always_run: true
