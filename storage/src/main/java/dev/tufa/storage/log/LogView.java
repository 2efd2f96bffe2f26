package dev.tufa.storage.log;

/**
 * One query's view of which rows a log has lost to DELETE. Rows that are deleted later stay stored
 * until it is closed, so the query sees all of a deletion or none of it.
 */
public final class LogView implements AutoCloseable {
  private final Deletions deletions;
  private volatile Deletions.State state;

  LogView(Deletions deletions) {
    this.deletions = deletions;
    state = deletions.state();
    deletions.views.add(this);
    state = deletions.state(); // A purge may have begun before this view was listed.
  }

  Deletions.State state() {
    return state;
  }

  @Override
  public void close() {
    deletions.views.remove(this);
  }
}
