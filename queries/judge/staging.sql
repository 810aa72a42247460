-- Where the judge's replay is handed over. They belong to the writing connection.
CREATE TEMP TABLE staged_verdicts (
    seq INTEGER, arrived_at TIMESTAMPTZ, snapshot_id BIGINT, final_through TIMESTAMPTZ, backfill BOOLEAN,
    published_watermark TIMESTAMPTZ, watermark TIMESTAMPTZ, doubt VARCHAR
);
CREATE TEMP TABLE staged_steps (stepped_at TIMESTAMPTZ, final_through TIMESTAMPTZ, doubt VARCHAR);
CREATE TEMP TABLE staged_incidents (
    kind VARCHAR, snapshot_id BIGINT, started_at TIMESTAMPTZ, ended_at TIMESTAMPTZ, detail VARCHAR, quiet BOOLEAN
);
CREATE TEMP TABLE staged_reversals (
    rolled_back_at TIMESTAMPTZ, abandoned INTEGER[], final_before TIMESTAMPTZ, final_after TIMESTAMPTZ
);
CREATE TEMP TABLE staged_overdue (window_end TIMESTAMPTZ);
