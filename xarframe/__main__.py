from xarframe.cli import program

program()
