package views

import "github.com/dustin/go-humanize/english"

// ChannelWords names the channels of alerts, or the first of many.
func ChannelWords(channels []string) string {
	const named = 2
	if len(channels) > named+1 {
		channels = append(channels[:named:named], count(len(channels)-named, "more channel"))
	}
	return english.WordSeries(channels, "and")
}
