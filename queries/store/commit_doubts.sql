SELECT seq, span_start, span_end, reason, if_final FROM store.doubts WHERE history_id = $id AND seq BETWEEN $first AND $last;
