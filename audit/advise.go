package audit

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/advice"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/store"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/audit/settings"
	"github.com/tidemark-audit/tidemark/queries"
)

// Advise replays the record of a table under a range of policies. It returns sql.ErrNoRows if none has the name.
func (a *Auditor) Advise(ctx context.Context, name string, target float64) (advice.Advice, error) {
	like, err := a.store.Like(ctx, store.History{Name: name})
	i := slices.IndexFunc(like, func(h *store.History) bool { return h.Name == name })
	if err != nil {
		return advice.Advice{}, err
	} else if i < 0 {
		return advice.Advice{}, sql.ErrNoRows
	}
	h, choices := like[i], like[i].Choices.V
	past := advice.Past{
		Table: name, Now: h.AuditedAt, CaughtUp: h.AuditedAt.Known() && h.PendingCommits == 0,
		HasEventTime: choices.Of(settings.EventTime).Value != "", HasAmount: choices.Of(settings.Amount).Value != "", Source: choices.Of(settings.Watermark).Value,
	}
	if past.Grace, _ = chrono.ParseDuration(choices.Of(settings.Grace).Value); past.CaughtUp && past.HasEventTime {
		err = a.recall(ctx, h, &past)
	}
	if err != nil {
		return advice.Advice{}, err
	}
	return advice.From(past, target), nil
}

// recall loads a table's facts, and judges them once by each source that it could have.
func (a *Auditor) recall(ctx context.Context, h *store.History, past *advice.Past) (err error) {
	db, id, choices := a.DB(), sql.Named("id", h.ID), h.Choices.V
	published, _ := watermark.ParseSource(past.Source)
	isPublished := !published.Estimated() && published.Kind != watermark.Manual
	if !isPublished {
		keys, err := queries.All[string](ctx, db, "store/summary_keys", id)
		if err != nil {
			return err
		}
		published, isPublished = watermark.FirstKnown(keys)
	}
	record, err := a.store.Record(ctx, h, new(choices.Recall(published)))
	if err != nil {
		return err
	}
	add := func(source watermark.Source) {
		rules := choices.Recall(source)
		past.Grid, past.Sources = rules.Grid, append(past.Sources, advice.Source{Source: source, Judgement: judge.Judge(record, &rules, past.Now)})
	}
	if isPublished {
		add(published)
	}
	var errs [3]error
	if record.Readings, errs[0] = a.store.SignOffs(ctx, h, record); len(record.Readings) > 0 {
		add(watermark.Source{Kind: watermark.Manual})
	}
	add(watermark.Source{Kind: watermark.Derived})
	add(watermark.Source{Kind: watermark.Clock})
	past.Changes, errs[1] = queries.All[advice.Change](ctx, db, "store/changes", id)
	past.Doubts, errs[2] = queries.All[advice.Doubt](ctx, db, "store/doubts", id)
	return errors.Join(errs[:]...)
}
