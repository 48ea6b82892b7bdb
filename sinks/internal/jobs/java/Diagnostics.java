package hourgate;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;

/** What a cluster knows of a job's failure. The local runner knows nothing, and logs the exception instead. */
final class Diagnostics {
  private static final int EVENTS_AT_ONCE = 1000;
  /** Two texts of this length fit in an attempt's error. */
  private static final int MAX_TEXT = 1800;

  private Diagnostics() {}

  static String of(Job job) throws IOException, InterruptedException {
    String summary = job.getStatus().getFailureInfo();
    String text = summary == null || summary.equals("NA") ? "" : ": " + start(summary);
    try {
      TaskCompletionEvent failed = lastFailed(job);
      if (failed != null) {
        text += "\n" + failed.getTaskAttemptId() + ": " + start(String.join("\n", job.getTaskDiagnostics(failed.getTaskAttemptId())));
      }
    } catch (IOException e) { // The history server may be down.
      text += "\nits tasks' diagnostics cannot be read: " + start(e.toString());
    }
    return text;
  }

  private static TaskCompletionEvent lastFailed(Job job) throws IOException, InterruptedException {
    TaskCompletionEvent failed = null;
    TaskCompletionEvent[] events;
    for (int seen = 0; (events = job.getTaskCompletionEvents(seen, EVENTS_AT_ONCE)).length > 0; seen += events.length) {
      for (TaskCompletionEvent event : events) {
        TaskCompletionEvent.Status status = event.getStatus();
        if (status == TaskCompletionEvent.Status.FAILED || status == TaskCompletionEvent.Status.TIPFAILED) {
          failed = event;
        }
      }
    }
    return failed;
  }

  private static String start(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT));
  }
}
