"""Reads an XES log with pm4py, and discovers its Declare model."""

import sys

import pm4py

print(sum(map(len, pm4py.discover_declare(pm4py.read_xes(sys.argv[1], show_progress_bar=False)).values())))
