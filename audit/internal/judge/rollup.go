package judge

import (
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

// Run is commits in a row that can be stored as one without changing any sum: they arrived
// in the same hour, and the same partitions were final for each.
type Run struct {
	Commits []*facts.Header
	Frozen  *Frozen
}

// Last is the commit that stands for the run.
func (r Run) Last() *facts.Header { return r.Commits[len(r.Commits)-1] }

// RollUp is a plan to roll up old commits.
type RollUp struct {
	Runs      []Run
	Record    *Record // as it then is
	Judgement *Judgement
}

// PlanRollUp rolls up all but the newest keep commits, once there are a tenth more, or returns nil. The commits
// that pinned returns end a run, as do those that the judgement itself names. No verdict or incident changes.
func PlanRollUp(record *Record, policy *Policy, j *Judgement, now chrono.Instant, keep int, pinned func() []int64) *RollUp {
	if len(j.Verdicts)-j.RolledUp <= keep+keep/10 {
		return nil
	}
	cut := len(j.Verdicts) - keep
	for cut > j.RolledUp && !j.canCutBefore(cut) {
		cut--
	}
	if cut == j.RolledUp {
		return nil
	}
	p := planner{Judgement: j, policy: policy, cut: cut, steps: j.stepsBefore(cut)}
	plan := &RollUp{Runs: p.runs(p.pins(record, pinned())), Record: new(*record)}
	plan.Record.Commits, plan.Record.Frozen = maps.Clone(record.Commits), map[int32]*Frozen{}
	maps.Copy(plan.Record.Frozen, record.Frozen)
	for _, run := range plan.Runs {
		merged := *run.Last()
		merged.Follows, merged.ArrivedRows = run.Commits[0].Follows, 0
		for _, c := range run.Commits {
			merged.ArrivedRows += c.ArrivedRows
			delete(plan.Record.Commits, c.SnapshotID)
		}
		plan.Record.Commits[merged.SnapshotID], plan.Record.Frozen[merged.Seq] = &merged, run.Frozen
	}
	if !plan.freezeIncidents(j, Judge(plan.Record, policy, now)) {
		return nil
	}
	plan.Judgement = Judge(plan.Record, policy, now)
	return plan
}

func (j *Judgement) stepsBefore(commit int) []Step {
	return j.Steps[:sort.Search(len(j.Steps), func(i int) bool { return j.Steps[i].commit >= commit })]
}

// canCutBefore wants a new hour, and no incident that is still being pieced together from earlier commits.
func (j *Judgement) canCutBefore(cut int) bool {
	last := &j.Verdicts[cut-1]
	if !last.after.calm || last.Commit.ArrivedAt.Floor(time.Hour) >= j.Verdicts[cut].Commit.ArrivedAt.Floor(time.Hour) {
		return false
	}
	steps := j.stepsBefore(cut)
	return len(steps) == 0 || !slices.ContainsFunc(j.Incidents, func(i Incident) bool {
		at := steps[len(steps)-1].At
		return (i.Kind == KindLag || i.Kind == KindOverdue) && i.StartedAt < at && (!i.EndedAt.Known() || i.EndedAt > at)
	})
}

type planner struct {
	*Judgement
	policy *Policy
	cut    int    // the first commit that stays
	steps  []Step // before it
}

// pins marks the commits that something still names once they are rolled up.
func (p *planner) pins(record *Record, given []int64) map[int64]bool {
	pins, live := map[int64]bool{}, map[int64]bool{}
	for _, id := range given {
		pins[id] = true
	}
	var withRows []int64
	for i, v := range p.Verdicts {
		c := v.Commit
		if live[c.SnapshotID] = true; i < p.cut && c.ArrivedRows > 0 {
			withRows = append(withRows, c.SnapshotID)
		}
		if i == 0 || c.AfterUnread || slices.ContainsFunc(p.Reversals, func(r Reversal) bool { return r.EndedAt == c.ArrivedAt }) {
			pins[c.SnapshotID], pins[c.Follows] = true, true
		}
	}
	if len(withRows) > 0 {
		pins[withRows[0]], pins[withRows[len(withRows)-1]] = true, true
	}
	for id, c := range record.Commits {
		pins[c.Follows] = pins[c.Follows] || !live[id]
	}
	for _, r := range record.Rollbacks {
		pins[r.From], pins[r.To] = true, true
	}
	if len(p.steps) > 0 {
		pins[p.Verdicts[p.steps[len(p.steps)-1].commit].Commit.SnapshotID] = true
	}
	return pins
}

func (p *planner) runs(pins map[int64]bool) (runs []Run) {
	first, step := p.RolledUp, len(p.stepsBefore(p.RolledUp))
	for i := first; i < p.cut; i++ {
		if i+1 < p.cut && !pins[p.Verdicts[i].Commit.SnapshotID] && p.alike(&p.Verdicts[i], &p.Verdicts[i+1]) {
			continue
		}
		run := p.freeze(p.Verdicts[first : i+1])
		for ; step < len(p.steps) && p.steps[step].commit <= i; step++ {
			if step == 0 || step >= len(p.steps)-1-usualOf || p.firstOpen(p.steps[step].FinalThrough) > p.firstOpen(p.steps[step-1].FinalThrough) {
				run.Frozen.Steps = append(run.Frozen.Steps, p.steps[step])
			}
		}
		runs, first = append(runs, run), i+1
	}
	return runs
}

func (p *planner) firstOpen(finalThrough chrono.Instant) chrono.Instant {
	if !finalThrough.Known() {
		return chrono.None
	}
	return p.policy.Grid.At(finalThrough).Start
}

func (p *planner) alike(a, b *Verdict) bool {
	return period(a.Commit.ArrivedAt) == period(b.Commit.ArrivedAt) && p.firstOpen(a.FinalThrough) == p.firstOpen(b.FinalThrough) &&
		a.Backfill == b.Backfill && a.Doubt == b.Doubt && a.Commit.Doubt == b.Commit.Doubt
}

// period is the hour of an arrival, or its quarter of an hour where a week may begin in some zone.
func period(at chrono.Instant) chrono.Instant {
	if at.Add(14*time.Hour).Time().Weekday() == time.Monday {
		return at.Floor(15 * time.Minute)
	}
	return at.Floor(time.Hour)
}

func (p *planner) freeze(verdicts []Verdict) Run {
	last := &verdicts[len(verdicts)-1]
	f := &Frozen{
		Commits: int64(len(verdicts)), FinalThrough: last.FinalThrough, Published: chrono.None, Watermark: last.Watermark, Backfill: last.Backfill, Doubt: last.Doubt,
		Rule: p.policy.rule(), After: last.after,
	}
	run := Run{Frozen: f}
	for i, v := range verdicts {
		if run.Commits, f.PeakLag = append(run.Commits, v.Commit), verdicts[i].PeakLag(f.PeakLag); v.Published.Known() {
			f.Published = v.Published
		}
	}
	if p.policy.Source.Kind == watermark.Clock {
		f.Steps = []Step{{At: last.Watermark, Watermark: last.Watermark, FinalThrough: last.after.FinalThrough, ByClock: true, Grace: p.policy.Grace}}
	}
	return run
}

// freezeIncidents hands the runs what a replay no longer finds. It reports false if that finds something new.
func (r *RollUp) freezeIncidents(before, after *Judgement) bool {
	runAt := func(at chrono.Instant) *Frozen {
		return r.Runs[sort.Search(len(r.Runs)-1, func(i int) bool { return r.Runs[i].Last().ArrivedAt >= at })].Frozen
	}
	incidents, sameIncidents := without(before.Incidents, after.Incidents)
	for _, i := range incidents {
		runAt(i.StartedAt).Incidents = append(runAt(i.StartedAt).Incidents, i)
	}
	overdue, sameOverdue := without(before.Overdue, after.Overdue)
	for _, end := range overdue {
		runAt(end).Overdue = append(runAt(end).Overdue, end)
	}
	return sameIncidents && sameOverdue && !slices.ContainsFunc(incidents, func(i Incident) bool { return !i.EndedAt.Known() }) &&
		slices.EqualFunc(before.Verdicts[len(before.Verdicts)-len(after.Verdicts)+after.RolledUp:], after.Verdicts[after.RolledUp:], func(a, b Verdict) bool { return a == b })
}

// without takes some items from all, and reports whether each was among them.
func without[T comparable](all, some []T) (rest []T, allThere bool) {
	counts := map[T]int{}
	for _, item := range some {
		counts[item]++
	}
	for _, item := range all {
		if counts[item]--; counts[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest, len(rest) == len(all)-len(some)
}
