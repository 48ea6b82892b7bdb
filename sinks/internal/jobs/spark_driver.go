package jobs

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

// In cluster mode, on a standalone master and on Kubernetes, spark-submit exits with 0 however the driver has ended.
// Only its log tells. Every line of a job's output is tried, so each pattern begins with fixed text, which is quick to find.
var (
	standaloneState  = regexp.MustCompile(`State of (?:driver )?(driver-\d{14}-\d+) is (?:now )?([A-Z]+)`)
	podPhase         = regexp.MustCompile(`^\t phase: ([A-Z][a-z]+)`)
	applicationPhase = regexp.MustCompile(`Application status for \S+ \(phase: ([A-Z][a-z]+)`)
	submittedByREST  = regexp.MustCompile(`Submission successfully created as (driver-\d{14}-\d+)`)
)

// driverLog keeps the last state of a driver that spark-submit has logged.
type driverLog struct {
	id, state string
	byREST    bool
}

// Read implements launcher.Verifier.
func (d *driverLog) Read(line string) {
	if match := standaloneState.FindStringSubmatch(line); match != nil {
		d.id, d.state = match[1], match[2]
	} else if match := podPhase.FindStringSubmatch(line); match != nil {
		d.id, d.state = "", match[1]
	} else if match := applicationPhase.FindStringSubmatch(line); match != nil {
		d.id, d.state = "", match[1]
	} else if match := submittedByREST.FindStringSubmatch(line); match != nil {
		d.id, d.state, d.byREST = match[1], "SUBMITTED", true
	}
}

func (d *driverLog) succeeded() bool { return d.state == "FINISHED" || d.state == "Succeeded" }

func (d *driverLog) failed() bool {
	return d.state == "FAILED" || d.state == "KILLED" || d.state == "ERROR" || d.state == "Failed"
}

// Verify refuses only a failure, which suits a script that may wait for its driver in a way of its own.
func (d *driverLog) Verify(context.Context) error {
	switch {
	case !d.failed():
		return nil
	case d.id == "":
		return launcher.WholeError("the Spark driver's pod ended as Failed; its log has the cause")
	}
	return launcher.WholeError(fmt.Sprintf("the Spark driver %s ended as %s; its log on the worker has the cause", d.id, d.state))
}

// sparkDriver wants proof of success, wherever spark-submit's exit status is none.
type sparkDriver struct {
	driverLog
	task *launcher.Task
	mode config.SparkMode
}

func exitStatusTellsNothing(mode config.SparkMode) bool {
	return mode.Cluster && (mode.Standalone() || mode.Kubernetes())
}

// Verify implements launcher.Verifier.
func (d *sparkDriver) Verify(ctx context.Context) error {
	if d.byREST && d.mode.Standalone() {
		if err := d.awaitByREST(ctx, d.mode.Master); err != nil {
			return err
		}
	}
	switch {
	case d.succeeded() || d.failed():
		return d.driverLog.Verify(ctx)
	case d.state != "":
		return launcher.WholeError("it did not see the driver end: its last state was " + d.state)
	case !exitStatusTellsNothing(d.mode) || d.task.Loader.Type == config.Refine: // Refine counts its shares.
		return nil
	}
	if flagged, err := d.wroteSuccess(); flagged || err != nil {
		return err
	}
	missing := "spark-submit's log has no state of it"
	if d.task.Dir != "" {
		missing += ", and the job wrote no _SUCCESS in ${output}"
	}
	return launcher.WholeError("nothing shows that the driver succeeded: " + missing + "; spark-env.sh and any wrapper script " +
		"must add to SPARK_SUBMIT_OPTS and not replace it, and must not hide spark-submit's output")
}

func (d *sparkDriver) wroteSuccess() (bool, error) {
	if d.task.Dir == "" {
		return false, nil
	}
	s, err := d.task.OpenStore()
	if err != nil {
		return false, fmt.Errorf("its output cannot be read: %w", err)
	}
	defer s.Close()
	return store.Exists(s, path.Join(d.task.Dir, layout.Success))
}

// waitProperties keep spark-submit from exiting as soon as the cluster has accepted the application.
var waitProperties = []string{
	"spark.standalone.submit.waitAppCompletion", "spark.yarn.submit.waitAppCompletion", "spark.kubernetes.submission.waitAppCompletion",
}

// alwaysWait overrules the site's defaults, the loader's properties and its flags.
func alwaysWait(args []string, conf map[string]string) {
	for _, property := range waitProperties {
		conf[property] = "true"
		for i, arg := range args {
			if strings.HasPrefix(strings.TrimPrefix(arg, "--conf="), property+"=") {
				args[i] = arg[:strings.LastIndex(arg, "=")] + "=true"
			}
		}
	}
}

// clientLogging serves both Log4j 2 and, for Spark before 3.3, Log4j 1. Each passes over the other's keys.
const clientLogging = `rootLogger.level=info
rootLogger.appenderRef.console.ref=console
appender.console.type=Console
appender.console.name=console
appender.console.target=SYSTEM_ERR
appender.console.layout.type=PatternLayout
appender.console.layout.pattern=%d %p %c{1}: %m%n
log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d %p %c{1}: %m%n
`

// logDriverStates has spark-submit log at the level of the driver's states, which many sites switch off. In
// cluster mode that does not change the application's own logging.
func logDriverStates() error {
	file, err := launcher.WriteFile("log4j.properties", []byte(clientLogging))
	if err != nil {
		return err
	}
	return os.Setenv("SPARK_SUBMIT_OPTS", fmt.Sprintf(`%s -Dlog4j2.configurationFile="%s" -Dlog4j.configuration="%[2]s"`, os.Getenv("SPARK_SUBMIT_OPTS"), fileURL(file)))
}
