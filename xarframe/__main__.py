from xarframe.cli import main

raise SystemExit(main())
