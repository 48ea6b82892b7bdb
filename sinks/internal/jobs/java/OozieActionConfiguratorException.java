package org.apache.oozie.action.hadoop;

/** Has the name and constructors of Oozie's, so that a class compiled against that one links. */
public class OozieActionConfiguratorException extends Exception {
  private static final long serialVersionUID = 1;

  public OozieActionConfiguratorException(String message) {
    super(message);
  }

  public OozieActionConfiguratorException(Throwable cause) {
    super(cause);
  }

  public OozieActionConfiguratorException(String message, Throwable cause) {
    super(message, cause);
  }
}
