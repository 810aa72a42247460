{{/*
The rows of each part, counted once by slot and once by bucket of lateness. A slot is a stretch of event time that
lies within one partition. Facet 0 is all rows; each further one splits them by a column, whose light values are pooled.
*/}}
{{define "groups" -}}
{{template "rows" .}},
slotted AS (
    SELECT *, {{template "period" .Zone}} AS period, if(event_at IS NOT NULL AND clock_at <= arrival, (arrival - clock_at) / 1000000) AS seconds
    FROM placed
),
fine AS (
    SELECT
        part, kept, arrival IS NOT NULL AS arrived,
        if(kept, (event_at + element_at({{.Zone.Offsets}}, period + 1) * 1000000 + {{.Zone.Bias}}) / {{.SlotMicros}} * 4096 + period) AS slot,
        CASE
            WHEN event_at IS NULL OR clock_at IS NULL THEN {{.NoTime}}
            WHEN clock_at > arrival THEN {{.Future}}
            ELSE {{if .Edges}}width_bucket(seconds, {{.Edges}}){{else}}0{{end}}
        END AS bucket,
        ARRAY[CAST(NULL AS varchar){{range .By}}, {{template "text" .}}{{end}}] AS facets,
        count(*) AS row_count, sum(CAST(seconds AS double)) AS seconds, min(event_at) AS first_at, max(event_at) AS last_at,
        max(if(clock_at <= arrival, clock_at)) AS newest_at, sum(worth) AS worth, count_if(broken) AS broken, bool_or(unreadable) AS unreadable
    FROM slotted
    GROUP BY 1, 2, 3, 4, 5, 6
),
faceted AS (
    SELECT fine.*, facet - 1 AS facet, value, by_slot, if(by_slot, slot, bucket) AS place
    FROM fine
    CROSS JOIN UNNEST(facets) WITH ORDINALITY AS f (value, facet)
    CROSS JOIN UNNEST(ARRAY[true, false]) AS axes (by_slot)
    WHERE (kept AND arrived) OR (facet = 1 AND by_slot)
),
{{if .By -}}
weighed AS (
    SELECT *, sum(row_count) OVER alike AS value_rows, coalesce(sum(seconds) OVER alike, 0) AS value_seconds
    FROM faceted
    WINDOW alike AS (PARTITION BY part, facet, value)
),
ranked AS (
    SELECT
        *,
        dense_rank() OVER (PARTITION BY part, facet ORDER BY value_rows DESC, value_seconds DESC, value NULLS FIRST) > {{.KeptValues}} / 2
            AND dense_rank() OVER (PARTITION BY part, facet ORDER BY value_seconds DESC, value NULLS FIRST) > {{.KeptValues}} AS pooled
    FROM weighed
)
{{- else -}}
ranked AS (SELECT *, false AS pooled FROM faceted)
{{- end}}
SELECT
    part, kept, facet, pooled, if(NOT pooled, value) AS value, by_slot, coalesce(if(NOT by_slot, place), 0) AS bucket, sum(row_count), coalesce(sum(seconds), 0),
    min(first_at) FILTER (WHERE by_slot), max(last_at) FILTER (WHERE by_slot AND facet = 0), max(newest_at) FILTER (WHERE by_slot AND facet = 0),
    coalesce(CAST(sum(worth) FILTER (WHERE by_slot AND facet = 0) AS varchar), '0'), sum(broken), bool_or(unreadable)
FROM ranked
GROUP BY 1, 2, 3, 4, 5, 6, place
{{- end}}

{{/* A value as text that Go reads back exactly: a time as its number, binary in hexadecimal. */}}
{{define "text" -}}
{{if .IsDate}}CAST({{template "days" .Name}} AS varchar)
{{- else if .IsTimestamp}}CAST({{template "millis" .Name}} * {{.TicksToMilli}} + {{template "nanos" .Name}} / (1000000 / {{.TicksToMilli}}) AS varchar)
{{- else if .IsBinary}}to_hex({{if .Cut}}substr({{.Name}}, 1, {{.Cut}}){{else}}{{.Name}}{{end}})
{{- else if and .IsText .Cut}}substr({{.Name}}, 1, {{.Cut}})
{{- else}}CAST({{.Name}} AS varchar)
{{- end}}
{{- end}}
