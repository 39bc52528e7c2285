package config

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// sourceAdvice is the advice on sources and their SQL, each line once and with its subject.
type sourceAdvice []string

func (a *sourceAdvice) add(subject, sentence string) {
	line := subject + ": " + sentence
	if sentence != "" && !slices.Contains(*a, line) {
		*a = append(*a, line)
	}
}

// probeSelect tries a task's items.select, and compares its columns with the placeholders of `sql` and `done`.
func probeSelect(ctx context.Context, t task.Task, s selection, advised *sourceAdvice) (string, error) {
	params := map[string]string{}
	for name, p := range t.Params {
		params[name] = p.Default
	}
	values := source.Values{"limit": 0, "date": time.Now().In(t.Location).Format(time.DateOnly)}.With(params)
	columns, err := s.keys.source.Columns(ctx, s.query, values)
	if err != nil {
		return "", fmt.Errorf("%s: `select`: %w", s.at, err)
	}
	for _, a := range []action.Action{t.Action, t.Items.Done} {
		if sql, ok := a.(action.SQL); ok {
			advised.add("task "+t.Name, sql.HiddenColumns(columns, params))
		}
	}

	values["limit"] = 1
	for _, err := range s.keys.source.Select(ctx, s.query, values) {
		if err != nil {
			return "", fmt.Errorf("%s: `select`: %w", s.at, err)
		}
		return "its select works and finds items", s.checkSupplied(columns)
	}
	// Until there is an item, no run fails for it.
	if err := s.checkSupplied(columns); err != nil {
		advised.add("task "+t.Name, err.Error())
	}
	return "its select works and finds no item now", nil
}

// checkSupplied returns an error for the first placeholder that needs a column and has none.
func (s selection) checkSupplied(columns []string) error {
	for _, f := range s.keys.fromPayload {
		if !slices.Contains(columns, f.name) {
			return fmt.Errorf("%s: nothing supplies :%s; it is no param and no column of `select`; %s",
				f.at, f.name, suggest(f.name, append(slices.Sorted(slices.Values(columns)), "item_id")))
		}
	}
	return nil
}

func probeSource(ctx context.Context, s *source.Source, advised *sourceAdvice) (string, error) {
	if err := s.Ping(ctx); err != nil {
		return "", err
	}
	sentences, err := s.Advice(ctx)
	for _, sentence := range sentences {
		advised.add("source "+s.Name(), sentence)
	}
	return "reached", err
}
