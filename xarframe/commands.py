"""The names that no plugin's command may take. The command line needs them before it loads anything heavy."""

BUILT_IN_COMMANDS = ("mine", "extract", "plan", "explain", "check", "predict", "export", "profile", "plugins", "schema")
