from mm_experiments.cli import main

main()
