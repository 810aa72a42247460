SELECT seq, span_start AS start, span_end AS "end", if_final FROM store.doubts WHERE history_id = $id;
