package hourgate;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;

/** Runs the user's config_class. */
final class ConfigClass {
  private ConfigClass() {}

  static void apply(String name, Job job) throws Failure {
    String who = "config_class " + name;
    try {
      Class<?> type = Class.forName(name);
      Method forConf = configure(type, JobConf.class);
      Method forJob = configure(type, Job.class);
      if (forConf != null) {
        // A Job's configuration is its own JobConf, not a copy.
        forConf.invoke(type.getConstructor().newInstance(), job.getConfiguration());
      } else if (forJob != null) {
        forJob.invoke(type.getConstructor().newInstance(), job);
      } else {
        throw new Failure(who + " has neither a public configure(JobConf) nor a public configure(Job)");
      }
    } catch (ClassNotFoundException e) {
      throw new Failure(who + " is in none of the loader's jars");
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      e.getCause().printStackTrace();
      throw new Failure(who + " threw " + Submit.describe(e.getCause()));
    } catch (ReflectiveOperationException e) {
      throw new Failure(who + " must be a public, concrete class with a public constructor that takes no arguments");
    } catch (LinkageError e) {
      throw new Failure(who + " cannot be loaded: " + Submit.describe(e));
    }
  }

  private static Method configure(Class<?> type, Class<?> argument) {
    try {
      return type.getMethod("configure", argument);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }
}
