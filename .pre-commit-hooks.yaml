- id: notedesk-check
  name: notedesk check
  description: Finds what has rotted in a tree of agent notes. Give its folder in args.
  entry: notedesk check
  language: python
  pass_filenames: false
  types: [markdown]
