{{/* The files of this folder are Go templates of Trino's SQL. Each value that they are given is already a quoted name or a literal. */}}

{{/* The rows of each part, as "placed". Times are in microseconds. A row is not kept if it is a copy. */}}
{{define "rows" -}}
WITH source AS (
{{- range $i, $b := .Branches}}
    {{if $i}}UNION ALL{{end}}
    {{if $b.Old}}{{template "difference" $b}}{{else}}SELECT true AS kept, * FROM ({{template "read" $b.New}}){{end}}
{{- end}}
),
spelled AS (
    SELECT *, element_at({{.Arrivals}}, part + 1) AS arrival
        {{- range .Times}}{{if .IsText}}, {{template "spelling" .}} AS {{.Name}}_parts{{end}}{{end}}
    FROM source
),
parsed AS (
    SELECT *{{range .Times}}, {{template "parsed" .}} AS {{.Name}}_read{{end}}
    FROM spelled
),
timed AS (
    SELECT *{{range .Times}}, {{template "instant" .}} AS {{.Name}}_at{{end}}
    FROM parsed
),
placed AS (
    SELECT
        *,
        {{.Clock}}_at AS clock_at,
        false{{range .Times}} OR ({{.Name}} IS NOT NULL AND {{.Name}}_at IS NULL){{end}} AS unreadable,
        {{if .FloatAmount -}}
        if(abs(amount) < 1e20, CAST(amount AS decimal(38, 12))) AS worth, NOT abs(amount) < 1e20 AS broken
        {{- else -}}
        amount AS worth, false AS broken
        {{- end}}
    FROM timed
)
{{- end}}

{{/* The live rows of some files in one snapshot. Only a plain IN on "$path" prunes the others. */}}
{{define "read" -}}
SELECT {{if .Parts}}element_at({{.Parts}}, "$path"){{else}}{{.Part}}{{end}} AS part, "$path" AS path{{range .Columns}}, {{.SQL}} AS {{.Name}}{{end}}
    FROM {{.Table}} FOR VERSION AS OF {{.Snapshot}}
    WHERE "$path" IN ({{.Paths}})
{{- end}}

{{/* Of rows that are equal in all columns, as many on each side are copies as the other side has. */}}
{{define "difference" -}}
SELECT
        if(part = {{.New.Part}}, turn <= new_rows - (all_rows - new_rows), turn > 2 * new_rows) AS kept, part, path{{range .Measured}}, {{.}}{{end}}
    FROM (
        SELECT *, row_number() OVER twins AS turn, count(*) OVER twins AS all_rows, count_if(part = {{.New.Part}}) OVER twins AS new_rows
        FROM ({{template "read" .New}} UNION ALL {{template "read" .Old}})
        WINDOW twins AS (PARTITION BY {{.Compared}} ORDER BY part <> {{.New.Part}}, path DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    )
{{- end}}
