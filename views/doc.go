// Package views renders the dashboard's pages. Each page is a function of a
// [Frame] and one typed argument, such as Tasks(Frame, TasksPage), and returns
// a templ component. Pages run no queries and know nothing of HTTP.
//
// This package is not API: it changes whenever the dashboard does.
package views
