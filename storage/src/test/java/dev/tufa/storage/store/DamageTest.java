package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
  private static final int PAGE_BYTES = 16_384;

  @TempDir Path root;
  private Path original;
  private List<Object> expected;
  private int copies;

  @BeforeEach
  void fillAFolder() {
    original = root.resolve("odd ?name #1");
    try (Plant plant = Plant.at(original)) {
      plant.derive("out", "in").start(Tally.factory(), Plant.snapshotEvery(500));
      for (int i = 0; i < 8; i++) {
        plant.addMany(400, 40);
        if (i == 3) {
          plant.log("in").compact();
        }
      }
    }
    try (Plant plant = Plant.at(original)) {
      plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
      expected = contents(plant);
    }
  }

  private static List<Object> contents(Plant plant) {
    plant
        .store
        .catchUp(plant.log("out"), () -> false)
        .ifPresent(
            warning -> {
              throw new TufaException(ErrorCode.DAMAGED_DATA, warning);
            });
    return List.of(
        plant.store.entries(),
        plant.rows("in"),
        plant.rows("out"),
        Plant.rows(plant.log("in").history(-1, Long.MAX_VALUE, 900, 1300)));
  }

  private Path copyOf(Path folder) throws IOException {
    return Plant.copy(folder, root.resolve("copy" + copies++));
  }

  /** Opens a copy with one file's bytes changed: it gives the right answers, or says why not. */
  private boolean isRefused(Path folder, String file, byte[] bytes) throws IOException {
    Path copy = copyOf(folder);
    Files.write(copy.resolve(file), bytes);
    try (Plant plant = Plant.at(copy)) {
      plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
      assertThat(contents(plant)).isEqualTo(expected);
      return false;
    } catch (TufaException e) {
      assertThat(e.getMessage()).contains("data folder");
      return true;
    }
  }

  @Test
  void aFlippedByteNeverGivesAWrongAnswer() throws IOException {
    byte[] bytes = Files.readAllBytes(original.resolve("tufa.db"));
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < Integer.getInteger("tufa.flips", 150); i++) {
      // Most of a page is empty. Its header is at the start, and its cells are at the end.
      int page = random.nextInt(bytes.length / PAGE_BYTES) * PAGE_BYTES;
      int distance = random.nextInt(1 << (3 + random.nextInt(12)));
      byte[] flipped = bytes.clone();
      flipped[page + (i % 3 == 0 ? distance : PAGE_BYTES - 1 - distance)] ^=
          (byte) (1 << random.nextInt(8));
      refused += isRefused(original, "tufa.db", flipped) ? 1 : 0;
    }
    assertThat(refused).isGreaterThan(20);
  }

  @Test
  void aTruncatedFileIsRefused() throws IOException {
    byte[] bytes = Files.readAllBytes(original.resolve("tufa.db"));
    for (int length : new int[] {0, 50, PAGE_BYTES, bytes.length / 2, bytes.length - PAGE_BYTES}) {
      assertThat(isRefused(original, "tufa.db", Arrays.copyOf(bytes, length)))
          .as("" + length)
          .isTrue();
    }
  }

  @Test
  void commitsLostFromTheWriteAheadLogAreNoticed() throws IOException {
    Path killed;
    try (Plant plant = Plant.at(original)) {
      plant.addMany(400, 40);
      plant.addMany(400, 40);
      killed = copyOf(original);
      plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
      expected = contents(plant);
    }
    byte[] log = Files.readAllBytes(killed.resolve("tufa.db-wal"));
    assertThat(isRefused(killed, "tufa.db-wal", log)).isFalse();
    assertThat(isRefused(killed, "tufa.db-wal", Arrays.copyOf(log, log.length - 1))).isTrue();
    log[log.length / 3] ^= 1;
    assertThat(isRefused(killed, "tufa.db-wal", log)).isTrue();
  }

  @Test
  void aFolderOpensOnlyOnceAtATime() {
    try (Plant plant = Plant.at(original)) {
      assertThatThrownBy(() -> Plant.at(original)).hasMessageContaining("is in use");
      assertThat(plant.rows("in")).hasSize(3200);
    }
  }

  @Test
  void aBackupTellsOfDamageThatNoQueryHasMetYet() throws SQLException {
    Plant.alter(original, "UPDATE blobs SET body = zeroblob(9) WHERE major = 2000");
    assertThatThrownBy(() -> Backups.copy(original, root.resolve("backup")))
        .hasMessageContaining("Keep your older backups");
  }

  @Test
  void aBackupNeverOverwritesAFolder() {
    try (Plant plant = Plant.at(original)) {
      assertThatThrownBy(() -> plant.store.backup(root)).hasMessageContaining("is not empty");
    }
  }
}
