-- Writes the rows of the scattered commits again, table by table. No value changes.
CREATE OR REPLACE TEMP TABLE moved AS FROM store.commits SEMI JOIN scattered USING (history_id, seq);
DELETE FROM store.commits AS t USING scattered AS s WHERE t.history_id = s.history_id AND t.seq = s.seq;
INSERT INTO store.commits FROM moved ORDER BY history_id, seq;

CREATE OR REPLACE TEMP TABLE moved AS FROM store.commit_verdicts SEMI JOIN scattered USING (history_id, seq);
DELETE FROM store.commit_verdicts AS t USING scattered AS s WHERE t.history_id = s.history_id AND t.seq = s.seq;
INSERT INTO store.commit_verdicts FROM moved ORDER BY history_id, seq;

CREATE OR REPLACE TEMP TABLE moved AS FROM store.changes SEMI JOIN scattered USING (history_id, seq);
DELETE FROM store.changes AS t USING scattered AS s WHERE t.history_id = s.history_id AND t.seq = s.seq;
INSERT INTO store.changes FROM moved ORDER BY history_id, seq;

CREATE OR REPLACE TEMP TABLE moved AS FROM store.splits SEMI JOIN scattered USING (history_id, seq);
DELETE FROM store.splits AS t USING scattered AS s WHERE t.history_id = s.history_id AND t.seq = s.seq;
INSERT INTO store.splits FROM moved ORDER BY history_id, seq;

CREATE OR REPLACE TEMP TABLE moved AS FROM store.records SEMI JOIN scattered USING (history_id, seq);
DELETE FROM store.records AS t USING scattered AS s WHERE t.history_id = s.history_id AND t.seq = s.seq;
INSERT INTO store.records FROM moved ORDER BY history_id, seq;

DROP TABLE moved;
