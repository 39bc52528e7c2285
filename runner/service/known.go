package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/catalog"
)

// known is All with the services that only other nodes define. Those have nothing but a name.
func (s *Set) known(ctx context.Context) ([]Service, error) {
	stored, err := s.node.DB.ListServiceNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stored services: %w", err)
	}
	services := s.All()
	others := slices.DeleteFunc(stored, func(name string) bool {
		return slices.ContainsFunc(services, func(own Service) bool { return own.Name == name })
	})
	if len(others) == 0 {
		return services, nil
	}
	// The row of a service outlives its definition.
	used, err := usedServices(ctx, s.node.DB)
	if err != nil {
		return nil, err
	}
	for _, name := range others {
		if used[name] {
			services = append(services, Service{Name: name})
		}
	}
	slices.SortFunc(services, byName)
	return services, nil
}

// find is Get among the known services.
func (s *Set) find(ctx context.Context, name string) (Service, error) {
	if service, ok := s.Get(name); ok {
		return service, nil
	}
	services, err := s.known(ctx)
	if err != nil {
		return Service{}, err
	}
	i := slices.IndexFunc(services, func(service Service) bool { return strings.EqualFold(service.Name, name) })
	if i < 0 {
		return Service{}, fmt.Errorf("%w: %.200q", ErrUnknown, name)
	}
	return services[i], nil
}

// usedServices has the services that a task or a job type of any node names. The row of a
// type outlives its definition too, so it counts only while it is served or has jobs to do.
func usedServices(ctx context.Context, database *db.DB) (map[string]bool, error) {
	types, err := database.ListJobTypes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list job types: %w", err)
	}
	names, err := catalog.Names(ctx, database.Queries)
	if err != nil {
		return nil, err
	}
	tasks, err := catalog.Read(ctx, database.Queries, names...)
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	for _, t := range types {
		if t.IsServed(database.Now()) || t.Pending+t.Processing > 0 {
			used[t.Service] = true
		}
	}
	for _, t := range tasks {
		used[t.Service] = true
	}
	return used, nil
}

func byName(a, b Service) int { return strings.Compare(a.Name, b.Name) }
