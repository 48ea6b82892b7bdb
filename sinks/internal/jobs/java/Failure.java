package hourgate;

/** Ends the attempt with a message that is enough without a stack trace. */
final class Failure extends Exception {
  private static final long serialVersionUID = 1;

  Failure(String message) {
    super(message);
  }
}
