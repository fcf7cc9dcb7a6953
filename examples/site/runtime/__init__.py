"""The site's Python. The browser runs it under Pyodide, and the build runs it for the pages."""
