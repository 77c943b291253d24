"""The names of HTML."""

BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html",
    "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "tfoot", "thead", "title", "tr",
    "ul",
})  # fmt: skip

INLINE_TAGS = frozenset({
    "a", "abbr", "acronym", "area", "audio", "b", "bdi", "bdo", "big", "button", "canvas", "cite", "code", "col",
    "colgroup", "del", "dfn", "em", "embed", "font", "head", "i", "iframe", "img", "input", "ins", "kbd", "label",
    "legend", "link", "map", "mark", "meta", "nobr", "noindex", "noscript", "o:p", "object", "option", "param",
    "picture", "q", "rp", "rt", "ruby", "s", "samp", "script", "select", "small", "source", "span", "strike", "strong",
    "style", "sub", "sup", "svg", "textarea", "time", "track", "tt", "u", "var", "video", "wbr",
})  # fmt: skip

FLAG_ATTRIBUTES = frozenset({
    "allowfullscreen", "async", "autoplay", "checked", "class", "controls", "defer", "disabled", "hidden", "itemscope",
    "loop", "muted", "noshade", "nowrap", "open", "reversed", "selected",
})  # fmt: skip
"""Attributes that take no value. Any other bare word means that the brackets are not a tag."""
