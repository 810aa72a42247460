# Example alert rules, for a scrape job named "tidemark".
groups:
  - name: tidemark
    rules:
      - alert: TidemarkDown
        expr: up{job="tidemark"} == 0 or absent(up{job="tidemark"})
        for: 5m
        annotations:
          summary: No table is being audited.
      - alert: TidemarkTableUnknown
        expr: tidemark_table_state{state="unknown"} == 1
        for: 30m
        annotations:
          summary: The state of {{ $labels.table }} is not known.
      - alert: TidemarkAuditOld
        expr: time() - tidemark_last_good_audit_timestamp_seconds > 3600
        annotations:
          summary: "{{ $labels.table }} was last audited {{ $value | humanizeDuration }} ago."
      - alert: TidemarkIncident
        expr: tidemark_open_incidents{kind!~"quiet|audit_failure"} > 0
        annotations:
          summary: "{{ $labels.table }} has an open incident of the kind {{ $labels.kind }}."
      - alert: TidemarkWatermarkBehind
        expr: tidemark_watermark_lag_seconds > 7200 unless on (table) tidemark_table_state{state="quiet"} == 1
        for: 10m
        annotations:
          summary: The watermark of {{ $labels.table }} is {{ $value | humanizeDuration }} behind.
      - alert: TidemarkLateShare
        expr: delta(tidemark_late_rows[1d]) > 0.01 * (delta(tidemark_arrived_rows[1d]) > 0)
        annotations:
          summary: Over 1% of the last day's rows of {{ $labels.table }} came late.
      - alert: TidemarkAlertsUndelivered
        expr: tidemark_undelivered_alerts > 0
        for: 30m
        annotations:
          summary: Alerts are not reaching {{ $labels.receiver }}.
