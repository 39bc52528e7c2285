package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/runner/schedule"
)

func nextCommand() *cobra.Command {
	var (
		zoneName, from string
		count          int
	)
	cmd := &cobra.Command{
		Use:     "next EXPR",
		Short:   "Print the next times of a schedule",
		Long:    "Print the next times of a schedule in RFC 3339, one a line. It needs no configuration.",
		Example: "  belfry next '30 2 * * *' --tz Europe/Prague --from 2027-03-27",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("too many arguments; put the schedule in quotes, as in '*/5 * * * *'")
			}
			return needs("a schedule, such as '*/5 * * * *'")(cmd, args)
		},
		RunE: withExitCode(func(cmd *cobra.Command, args []string) error {
			spec, err := schedule.Parse(args[0])
			if err != nil {
				return &exitError{exitBadUse, err}
			}
			zone, err := time.LoadLocation(zoneName)
			if err != nil {
				return badUse("--tz: %q is not a time zone; write its IANA name, such as Europe/Prague or UTC", zoneName)
			}
			if count < 1 {
				return badUse("--count must be 1 or more")
			}
			at, err := parseFrom(from, zone)
			if err != nil {
				return err
			}
			for i := 0; i < count && cmd.Context().Err() == nil; i++ {
				at = spec.Next(at, zone)
				if at.IsZero() {
					break
				}
				fmt.Println(at.In(zone).Format(time.RFC3339))
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&zoneName, "tz", "UTC", "the IANA `zone` of the schedule")
	cmd.Flags().StringVar(&from, "from", "",
		"print the times after this `time`: RFC 3339, or a date and time in the zone (default now)")
	cmd.Flags().IntVarP(&count, "count", "n", 5, "print `N` times")
	return cmd
}

var fromLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly,
}

// parseFrom reads --from. A time without an offset is in zone.
func parseFrom(text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Now(), nil
	}
	for _, layout := range fromLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, badUse("--from: %q is not a time; "+
		"write 2027-03-27, '2027-03-27 14:30' or 2027-03-27T14:30:00+01:00", text)
}
