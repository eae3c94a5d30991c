<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ site.title }}</title>
<subtitle>New chorales in the style of Bach</subtitle>
<id>{{ site.base_url }}</id>
<link href="{{ site.base_url }}"/>
<link rel="self" type="application/atom+xml" href="{{ site.base_url }}feed.xml"/>
<author><name>{{ site.title }}</name></author>
<updated>{{ listings[0].entry.night if listings else "1970-01-01" }}T00:00:00Z</updated>
{% for listing in listings %}
<entry>
<title>{{ listing.name }}</title>
<id>{{ site.base_url }}{{ listing.page }}</id>
<link href="{{ site.base_url }}{{ listing.page }}"/>
{% if listing.full %}
<link rel="enclosure" type="audio/mpeg" href="{{ site.base_url }}{{ listing.files.audio }}"/>
{% endif %}
<updated>{{ listing.entry.night }}T00:00:00Z</updated>
<category term="{{ listing.entry.kind }}"/>
<summary>{{ listing.description }}, by {{ listing.entry.model }}. {{ listing.facts.seconds | clock }}</summary>
</entry>
{% endfor %}
</feed>
