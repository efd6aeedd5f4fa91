"""Every Cypher query, each in a commented file in templates/.

Values are sent as parameters. The only exception is relationship types that are plain identifiers.
"""
