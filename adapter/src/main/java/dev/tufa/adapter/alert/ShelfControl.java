package dev.tufa.adapter.alert;

import dev.tufa.storage.job.JobPlan;
import dev.tufa.streaming.alert.Deliveries;
import dev.tufa.streaming.alert.Shelves;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Pipeline;
import java.util.List;
import java.util.function.Consumer;

/** The job that makes an alert's deliveries from its rows, as its recorded commands reach it. */
record ShelfControl(Shelves shelves) implements Consumer<String> {
  static final String UNSHELVE = "UNSHELVE";
  private static final String SHELVE = "SHELVE";

  static String shelve(long millis, String condition) {
    return SHELVE + " " + millis + " " + condition;
  }

  static JobPlan newPlan(KeyConditions conditions) {
    Schema schema = conditions.alert().schema();
    Shelves shelves = new Shelves(conditions::compile);
    Pipeline pipeline = new Pipeline();
    pipeline.addSource(schema);
    return new JobPlan(pipeline, false, List.of(), new ShelfControl(shelves))
        .then(shelves, "shelves")
        .then(new Deliveries(schema, shelves), "deliveries");
  }

  @Override
  public void accept(String command) {
    if (command.equals(UNSHELVE)) {
      shelves.unshelve();
    } else {
      String[] parts = command.split(" ", 3);
      shelves.shelve(parts[2], Long.parseLong(parts[1]));
    }
  }
}
