package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/sums"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/queries"
)

// summing is the part of a Save that brings the verdicts up to date.
type summing struct {
	*Store
	*Update
	*Working
	rules sums.Rules
	id    sql.NamedArg

	todo      []judge.Verdict // that the sums lack
	anew      bool            // the stored verdicts were dropped
	positions map[int32]int64 // of the commits that had one
	again     chrono.Instant  // when time alone will change a verdict
}

func (s *Store) newSumming(id int32, u *Update) *summing {
	plan := &u.Policy.Plan
	u.Working.id = id
	return &summing{Store: s, Update: u, Working: u.Working, id: sql.Named("id", id), rules: sums.Rules{
		Policy: &u.Policy.Judge, HasEventTime: plan.EventTime != nil, HasAmount: plan.EventTime != nil && plan.Amount != nil,
	}}
}

// begin finds the commits to add, and drops the verdicts unless they still hold. It must see the facts that those were drawn from.
func (m *summing) begin(ctx context.Context) (err error) {
	if m.position == 0 {
		if m.position, err = queries.One[int64](ctx, m.writer, "judge/last_position"); err != nil {
			return err
		}
	}
	if m.position++; m.goesOn() {
		return nil
	}
	m.sums, m.todo, m.anew, m.positions = sums.New(m.rules), m.Judgement.Verdicts, m.stored, map[int32]int64{}
	if !m.stored {
		return nil
	}
	err = queries.Each(ctx, m.writer, "judge/positions", queries.Args{m.id}, func(row *sql.Rows) error {
		var seq int32
		var position int64
		err := row.Scan(&seq, &position)
		m.positions[seq] = position
		return err
	})
	if err != nil {
		return err
	}
	return queries.Exec(ctx, m.writer, "judge/clear", m.id)
}

func (m *summing) goesOn() (same bool) {
	if m.sums == nil || len(m.Rollbacks) > 0 {
		return false
	}
	m.todo, same = m.sums.Rest(m.Judgement.Verdicts, m.rules)
	return same && slices.EqualFunc(m.todo, m.Commits, func(v judge.Verdict, c *facts.Commit) bool {
		return v.Commit.Seq == c.Seq && !slices.ContainsFunc(m.Working.Record.Rollbacks, func(r facts.Rollback) bool { return r.At >= c.ArrivedAt })
	})
}

// finish adds the commits up, once their facts are stored, and writes the verdicts that changed.
func (m *summing) finish(ctx context.Context) error {
	if m.sums.Commits > 0 && len(m.todo) > 0 {
		m.sums.Hours = []sums.Hour{m.sums.Hour}
		if err := queries.Exec(ctx, m.writer, "judge/drop_hour", m.id, sql.Named("seq", m.sums.Hour.FirstSeq)); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context) error{m.addCommits, m.writePartitions, m.writeRollbacks, m.writeOverdue, m.writeTable, m.rollUp} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	m.stored = true
	return nil
}

func (m *summing) addCommits(ctx context.Context) error {
	const atOnce = 500
	fresh := map[int32]*summand{}
	for _, c := range m.Commits {
		fresh[c.Seq] = summandOf(c)
	}
	late := make([]sums.Late, 0, len(m.todo))
	for verdicts := range slices.Chunk(m.todo, atOnce) {
		found, err := m.summands(ctx, verdicts, fresh)
		if err != nil {
			return err
		}
		for i, c := range found {
			late = append(late, m.sums.Add(&verdicts[i], c.Commit, c.records, m.rules))
		}
	}
	m.sums.Cover(m.Judgement.Verdicts, m.rules)
	hours := m.sums.Hours
	m.sums.Hours = nil
	return m.load(func(l *loader) {
		for i, v := range m.todo {
			position, had := m.positions[v.Commit.Seq]
			if m.rereading {
				position = 0
			} else if !had {
				position = m.position
			}
			l.verdict(m.Working.id, v, late[i], m.rules, position)
		}
		for _, h := range hours {
			l.hour(m.Working.id, h, m.rules)
		}
	})
}

func (m *summing) drop(ctx context.Context, name string, times []int64) error {
	if len(times) == 0 {
		return nil
	}
	return queries.Exec(ctx, m.writer, name, m.id, sql.Named("times", times))
}

func (m *summing) writePartitions(ctx context.Context) error {
	m.sums.Settle(m.Judgement, m.Now)
	var changed []*sums.Partition
	var starts []int64
	for _, p := range m.sums.Partitions {
		if p.Changed {
			changed, starts, p.Changed = append(changed, p), append(starts, int64(p.Start)), false
		}
	}
	if m.stored && !m.anew {
		if err := m.drop(ctx, "judge/drop_partitions", starts); err != nil {
			return err
		}
	}
	return m.load(func(l *loader) {
		for _, p := range changed {
			l.partition(m.Working.id, p)
		}
	})
}

// writeRollbacks also logs what is new to reruns, where a commit's position cannot tell.
func (m *summing) writeRollbacks(ctx context.Context) error {
	type reversal struct {
		At        chrono.Instant  `json:"at"`
		Abandoned []int32         `json:"abandoned"`
		Before    *chrono.Instant `json:"before"`
		After     *chrono.Instant `json:"after"`
	}
	known := func(t chrono.Instant) *chrono.Instant {
		if !t.Known() {
			return nil
		}
		return &t
	}
	var reversals []reversal
	for _, r := range m.Judgement.Reversals {
		reversals = append(reversals, reversal{r.StartedAt, r.Abandoned, known(r.FinalBefore), known(r.FinalAfter)})
	}
	rolledBack := len(reversals) > 0 && m.positions != nil
	if rolledBack {
		text, _ := json.Marshal(reversals)
		if err := queries.Exec(ctx, m.writer, "judge/rollbacks", m.id, sql.Named("reversals", string(text)), sql.Named("has_amount", m.rules.HasAmount)); err != nil {
			return err
		}
	}
	if !rolledBack && !m.anew && !m.rereading {
		return nil
	}
	return queries.Exec(ctx, m.writer, "judge/changelog", m.id, sql.Named("position", m.position))
}

func (m *summing) writeOverdue(ctx context.Context) error {
	if m.rules.FinalWithin == 0 { // rows from when it last had that objective are not read
		return nil
	}
	stored, err := queries.All[chrono.Instant](ctx, m.writer, "judge/overdue", m.id)
	if err != nil {
		return err
	}
	outdated, fresh := differing(stored, m.Judgement.Overdue, func(end chrono.Instant) chrono.Instant { return end })
	if err := m.drop(ctx, "judge/drop_overdue", outdated); err != nil {
		return err
	}
	return m.load(func(l *loader) {
		for _, end := range fresh {
			l.store("overdue", m.Working.id, end.Time())
		}
	})
}

// differing returns the times at which two lists differ, if the first has any item there, and the second's items at all such times.
func differing[T comparable](was, is []T, timeOf func(T) chrono.Instant) (outdated []int64, fresh []T) {
	counts, changed := make(map[T]int, len(was)), map[chrono.Instant]bool{}
	for _, item := range was {
		counts[item]++
	}
	for _, item := range is {
		counts[item]--
	}
	for item, count := range counts {
		if count != 0 {
			changed[timeOf(item)] = true
		}
	}
	for _, item := range was {
		if changed[timeOf(item)] {
			outdated = append(outdated, int64(timeOf(item)))
		}
	}
	return outdated, slices.DeleteFunc(slices.Clone(is), func(item T) bool { return !changed[timeOf(item)] })
}

func (m *summing) allIncidents(ctx context.Context) (all []sums.Incident, again chrono.Instant, err error) {
	all, again = m.sums.LateData(m.Now)
	for _, i := range m.Judgement.Incidents {
		all = append(all, sums.Incident{Incident: i, WindowStart: chrono.None})
	}
	type detail struct {
		At     chrono.Instant
		Detail string
	}
	var details []detail
	if len(m.Judgement.Reversals) > 0 {
		details, err = queries.All[detail](ctx, m.writer, "judge/rollback_details", m.id)
	}
	for _, r := range m.Judgement.Reversals {
		for _, d := range details {
			if d.At == r.StartedAt {
				r.Detail += " " + d.Detail
			}
		}
		all = append(all, sums.Incident{Incident: r.Incident, WindowStart: chrono.None})
	}
	return all, again, err
}

func (m *summing) writeTable(ctx context.Context) error {
	incidents, again, err := m.allIncidents(ctx)
	if err != nil {
		return err
	}
	outdated, fresh := differing(m.incidents, incidents, func(i sums.Incident) chrono.Instant { return i.StartedAt })
	if err = m.drop(ctx, "judge/drop_incidents", outdated); err == nil && m.stored {
		err = queries.Exec(ctx, m.writer, "judge/drop_table", m.id)
	}
	if err != nil {
		return err
	}
	if m.again = min(again, m.Judgement.Again); m.rules.Source.Kind == watermark.Clock {
		m.again = min(m.again, m.rules.Grid.At(m.Judgement.FinalThrough).End.Add(m.rules.Grace))
	}
	m.incidents, m.rereading = incidents, m.rereading && m.History.PendingCommits > 0
	return m.load(func(l *loader) {
		for _, i := range fresh {
			l.incident(m.Working.id, i)
		}
		l.table(m.Working, m.Judgement, m.rules, m.again, m.position)
	})
}
