from splicevar.cli import run

run()
