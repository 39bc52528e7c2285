package advice

import "testing"

func TestABoundThatLeavesTheApplicationTooLittle(t *testing.T) {
	wantAdvice(t, forBound(75, 151))
	wantAdvice(t, forBound(500, 0))
	wantAdvice(t, forBound(76, 151), "set it to 75 or less")
	wantAdvice(t, forBound(7, 10), "takes only 10 connections")
}
