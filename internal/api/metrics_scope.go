package api

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/belfry-cron/belfry/internal/naming"
)

// nameLabels are the labels whose value is a name. A series with none of them concerns all of Belfry.
var nameLabels = []string{"task", "type", "queue", "service", "pool"}

// gatherWithin leaves a limited scope the series about its own names alone.
func gatherWithin(scope naming.Scope, all prometheus.Gatherer) prometheus.Gatherer {
	if !scope.IsLimited() {
		return all
	}
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := all.Gather()
		for _, family := range families {
			family.Metric = slices.DeleteFunc(family.Metric, func(series *dto.Metric) bool { return !isWithin(scope, series) })
		}
		return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool { return len(family.GetMetric()) == 0 }), err
	})
}

func isWithin(scope naming.Scope, series *dto.Metric) bool {
	var names []string
	for _, label := range series.GetLabel() {
		if slices.Contains(nameLabels, label.GetName()) {
			names = append(names, label.GetValue())
		}
	}
	return len(names) > 0 && len(scope.Names(names)) == len(names)
}
