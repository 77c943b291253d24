<?xml version="1.0" encoding="utf-8"?>
{% set query = {"language": stream.language, "edition": stream.edition, "rubric": rubric} %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ stream.language }}">
  <id>urn:svodka:feed:{{ stream.name }}:{{ rubric | segment }}</id>
  <title>{{ ("Svodka", stream | stream_title, rubric | rubric_title) | select | join(" · ") }}</title>
  <author><name>Svodka</name></author>
  <updated>{{ updated | iso }}</updated>
  <link rel="self" href="{{ site }}{{ link('/feed.atom', **query) }}"/>
  <link href="{{ site }}{{ link('/', **query) }}"/>
  {% for story in stories %}
  <entry>
    <id>urn:svodka:story:{{ story.id | segment }}</id>
    <title type="text">{{ story.headline }}</title>
    <link href="{{ site }}/stories/{{ story.id | segment }}"/>
    <published>{{ (story.first_published_at or updated) | iso }}</published>
    <updated>{{ (story.last_published_at or updated) | iso }}</updated>
    <category term="{{ story.rubric }}"/>
    <summary type="text">{{ story.summary | map(attribute="text") | join(" ") }}</summary>
  </entry>
  {% endfor %}
</feed>
