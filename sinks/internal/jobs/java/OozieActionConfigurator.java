package org.apache.oozie.action.hadoop;

import org.apache.hadoop.mapred.JobConf;

/** Has the name and signature of Oozie's, so that a class compiled against that one links. */
public interface OozieActionConfigurator {
  void configure(JobConf conf) throws OozieActionConfiguratorException;
}
