package dev.tufa.storage.disk;

import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a transaction does once its fate is known. */
abstract class Outcomes implements Transaction {
  private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);

  private final List<Runnable> afterCommit = new ArrayList<>();
  private final List<Runnable> onRollback = new ArrayList<>();

  @Override
  public final void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  @Override
  public final void onRollback(Runnable action) {
    onRollback.add(action);
  }

  /** What is stored is stored: no action can make it fail, or keep the others from running. */
  final void committed() {
    for (Runnable action : afterCommit) {
      try {
        action.run();
      } catch (RuntimeException | Error e) {
        LOG.error("A step after a commit failed", e);
      }
    }
  }

  final void rolledBack() {
    for (int i = onRollback.size() - 1; i >= 0; i--) {
      onRollback.get(i).run();
    }
  }
}
