package config

import "fmt"

// sections are the keys of a file that define things by name. The main file and each included one have them.
type sections struct {
	sources, pools, services, tasks, jobs value
}

func (s *sections) fields() []field {
	return []field{
		{"sources", keep(&s.sources)},
		{"pools", keep(&s.pools)},
		{"services", keep(&s.services)},
		{"tasks", keep(&s.tasks)},
		{"jobs", keep(&s.jobs)},
	}
}

// define reads each kind of section from all files before the next kind, so that any file can name what another defines.
func (r *reader) define(files []sections) {
	var sources, pools, services, tasks, jobs []value
	for _, s := range files {
		sources = append(sources, r.newEntries("source", s.sources)...)
		pools = append(pools, r.newEntries("pool", s.pools)...)
		services = append(services, r.newEntries("service", s.services)...)
		tasks = append(tasks, r.newEntries("task", s.tasks)...)
		jobs = append(jobs, r.newEntries("job type", s.jobs)...)
	}
	// Tasks and jobs come last: they need the sources, pools and services, and all that there is to hide.
	for _, v := range sources {
		r.source(v)
	}
	for _, v := range pools {
		r.pool(v)
	}
	for _, v := range services {
		r.service(v)
	}
	for _, v := range tasks {
		r.taskNames = append(r.taskNames, v.key)
	}
	for _, v := range tasks {
		if !r.gaveUp() {
			r.task(v)
		}
	}
	r.checkChains()
	for _, v := range jobs {
		if !r.gaveUp() {
			r.jobType(v)
		}
	}
	r.taskRenames.check()
	r.jobRenames.check()
}

// newEntries returns the entries of a section, without those whose name an earlier file has taken.
func (r *reader) newEntries(kind string, section value) (entries []value) {
	for _, v := range section.entries() {
		d := definition{kind, v.key}
		if first, twice := r.config.places[d]; twice {
			v.fault(fmt.Sprintf("the %s %s is already defined at %s; all files share their names, so rename one of the two",
				kind, shown(v.key), first))
			continue
		}
		r.config.places[d] = v.position()
		entries = append(entries, v)
	}
	return entries
}
