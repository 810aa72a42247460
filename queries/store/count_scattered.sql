SELECT count(*) FROM scattered;
