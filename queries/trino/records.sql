{{/* The oldest rows of each part among those before its limit. */}}
{{define "records" -}}
{{template "rows" .}},
late AS (
    SELECT part, path, event_at, worth{{range .Key}}, {{template "text" .}} AS {{.Name}}{{end}}
    FROM placed
    WHERE kept AND event_at < element_at({{.Limits}}, part + 1)
)
SELECT part, path, event_at, CAST(worth AS varchar){{range .Key}}, {{.Name}}{{end}}
FROM (SELECT *, row_number() OVER (PARTITION BY part ORDER BY event_at, path{{range .Key}}, {{.Name}}{{end}}) AS turn FROM late)
WHERE turn <= {{.MaxRecords}}
{{- end}}
