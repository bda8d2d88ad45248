from notedesk.cli.main import main

main()
