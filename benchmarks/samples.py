"""Text for the scripted models to reply with."""

MARKDOWN = """## A heading

Some **bold** prose with `code` and a [link](https://example.com), long enough to wrap in a narrow
window, as a model writes it.

- one item
- another item

```python
def double(number):
    return number * 2
```

"""
