<?xml version="1.0" encoding="utf-8"?>
{% set atom, terms = "http://www.w3.org/2005/Atom", "http://purl.org/net/sword/terms/" %}
{% if document == "service" %}
<service xmlns="http://www.w3.org/2007/app" xmlns:atom="{{ atom }}" xmlns:sword="{{ terms }}">
  <sword:version>2.0</sword:version>
  <sword:maxUploadSize>{{ kilobytes }}</sword:maxUploadSize>
  {% for conference in conferences %}
  <workspace>
    <atom:title>{{ conference.name }}</atom:title>
    {% for name in ("papers", "reviewers", "bids") %}
    <collection href="{{ base }}/sword/{{ conference.id }}/collections/{{ name }}">
      <atom:title>{{ name | capitalize }}</atom:title>
      <accept>*/*</accept>
      <accept alternate="multipart-related"/>
      <sword:mediation>false</sword:mediation>
      {% for packaging in packagings %}<sword:acceptPackaging>{{ packaging }}</sword:acceptPackaging>{% endfor %}
    </collection>
    {% endfor %}
  </workspace>
  {% else %}
  <workspace><atom:title>No conference yet</atom:title></workspace>
  {% endfor %}
</service>
{% elif document == "error" %}
<sword:error xmlns="{{ atom }}" xmlns:sword="{{ terms }}" href="http://purl.org/net/sword/error/{{ name }}">
  <title>{{ name }}</title>
  <updated>{{ moment.isoformat() }}</updated>
  <summary>{{ summary }}</summary>
  <sword:treatment>Nothing was changed.</sword:treatment>
</sword:error>
{% else %}
{% set own = base ~ "/sword/deposits/" ~ job.id %}
{% set root = "entry" if document == "receipt" else "feed" %}
<{{ root }} xmlns="{{ atom }}" xmlns:sword="{{ terms }}">
  <id>{{ own }}</id>
  <title>{{ given.title or "import" }}</title>
  <updated>{{ (job.finished_at or job.created_at).isoformat() }}</updated>
  <author><name>peerage</name></author>
  <generator>peerage</generator>
  {% if document == "statement" %}
  <category scheme="{{ terms }}state" term="urn:peerage:job:{{ job.state }}" label="State">
    {{- job.error.detail ~ " " ~ job.error.errors | join("; ") if job.error else job.state -}}
  </category>
  {% else %}
  <summary>The import is {{ job.state }}.</summary>
  <content type="application/octet-stream" src="{{ own }}/file"/>
  <link rel="edit" href="{{ own }}"/>
  <link rel="edit-media" href="{{ own }}/file"/>
  <link rel="{{ terms }}add" href="{{ own }}"/>
  <link rel="{{ terms }}statement" type="application/atom+xml;type=feed" href="{{ own }}/statement"/>
  <link rel="alternate" type="application/json" href="{{ base }}/v1/jobs/{{ job.id }}"/>
  <sword:treatment>A job reads and checks it. The statement tells how that ended.</sword:treatment>
  <sword:userAgent>{{ headers.get("user-agent", "") }}</sword:userAgent>
  {% if given.dry_run %}<sword:noOp>true</sword:noOp>{% endif %}
  {% if headers.get("x-verbose") == "true" %}<sword:verboseDescription>Job {{ job.id }} has it.</sword:verboseDescription>{% endif %}
  {% endif %}
</{{ root }}>
{% endif %}
