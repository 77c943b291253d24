"""What exports tend to call an article's fields. These are only pointed out to the user, never assumed."""

_NAMES = {
    "title": "headline heading заголовок 标题",
    "text": "body content description summary fulltext текст 正文 内容",
    "published_at": "date datetime time timestamp published pubdate publishdate publisheddate publicationdate "
    "publishedtime createdat дата датапубликации время 日期 时间 发布时间",
    "url": "link ссылка 链接",
    "source": "publisher outlet источник 来源",
}
LIKELY_NAMES = {name: field for field, names in _NAMES.items() for name in names.split()}
