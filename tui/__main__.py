from shotfind.tui.cli import main

main()
