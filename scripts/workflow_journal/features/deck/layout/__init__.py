"""Where everything goes on a page. It needs no library, so a harvest can ask what fits."""
