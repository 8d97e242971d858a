from reviewqueue.cli import main

main()
