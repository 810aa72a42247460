INSERT INTO store.reported_weeks VALUES ($until);
