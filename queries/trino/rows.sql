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

{{/*
Of rows that are equal in all columns, as many on each side are copies as the other side has. The new part has the
lower number, so its rows take the first turns. A window would have to sort by the columns, which fails on maps.
*/}}
{{define "difference" -}}
SELECT turn > if(part = {{.New.Part}}, cardinality(twins) - new_rows, 2 * new_rows) AS kept, part, path{{range .Measured}}, {{.}}{{end}}
    FROM (
        SELECT array_sort(array_agg(ROW(part, path))) AS twins, count_if(part = {{.New.Part}}) AS new_rows{{range .Measured}}, {{.}}{{end}}
        FROM ({{template "read" .New}} UNION ALL {{template "read" .Old}})
        GROUP BY {{.Compared}}{{range .Measured}}, {{.}}{{end}}
    )
    CROSS JOIN UNNEST(twins) WITH ORDINALITY AS twin (part, path, turn)
{{- end}}
