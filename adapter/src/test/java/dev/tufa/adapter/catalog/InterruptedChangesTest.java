package dev.tufa.adapter.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.alert.AlertKind;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts from what a kill would leave in the middle of a change of several commits. */
class InterruptedChangesTest {
  @TempDir Path root;

  @Test
  void aStartFinishesADeployment() {
    Path image = root.resolve("image");
    try (ClockedEngine tufa = new ClockedEngine(root.resolve("data"))) {
      Catalog catalog = tufa.engine().catalog();
      tufa.run(
          "CREATE STREAM s (time TIMESTAMP, v INT); CREATE DETECTOR former ON s METRICS (v > 1); INSERT INTO s VALUES ('2024-01-01 00:00:00', 7)");
      catalog.replaceKind(
          new ObjectKind() {
            @Override
            public String keyword() {
              return "ALERT";
            }

            @Override
            public Blueprint design(Creation creation) {
              catalog.store().backup(image);
              return new AlertKind().design(creation);
            }
          });
      tufa.run(
          "APPLY 'CREATE STREAM s (time TIMESTAMP, v INT, w INT); CREATE VIEW wide AS SELECT * FROM s; CREATE ALERT hot ON wide WHEN v > 5; CREATE VIEW told AS SELECT * FROM hot' WITH (prune = true)");
    }
    try (ClockedEngine tufa = new ClockedEngine(image)) {
      assertThat(tufa.run("SHOW TABLES"))
          .containsExactly("hot|ALERT", "s|STREAM", "told|VIEW", "wide|VIEW");
      assertThat(tufa.run("SELECT state FROM told")).containsExactly("RAISED");
      tufa.run("DROP VIEW told");
      tufa.restart();
      assertThat(tufa.run("SHOW TABLES")).doesNotContain("told|VIEW");
    }
  }

  @Test
  void aStartKeepsAStreamThatWasBeingFilledOnlyIfItHasItsRows() {
    try (ClockedEngine tufa = new ClockedEngine(root.resolve("data"))) {
      Catalog catalog = tufa.engine().catalog();
      Filling.create(
          catalog,
          "s",
          "CREATE STREAM s (v INT)",
          Access.OWNER,
          () -> {
            catalog.store().backup(root.resolve("before"));
            tufa.run("INSERT INTO s VALUES (1)");
            catalog.store().backup(root.resolve("after"));
            return Result.Updated.NOTHING;
          });
    }
    try (ClockedEngine before = new ClockedEngine(root.resolve("before"));
        ClockedEngine after = new ClockedEngine(root.resolve("after"))) {
      assertThat(before.run("SHOW TABLES")).isEmpty();
      assertThat(after.run("SELECT * FROM s")).containsExactly("1");
    }
  }
}
