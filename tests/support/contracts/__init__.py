"""Test functions that run against several implementations. A test module collects them with `import *`."""
