package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.log.Retention;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damage to column files, and to the rows that are on their way into one. */
class FileDamageTest {
  private static final int ROWS = 1500;

  @TempDir Path root;
  private Path data;
  private Path file;
  private byte[] sound;

  @BeforeEach
  void fillAFile() throws IOException {
    data = root.resolve("data");
    try (Plant plant = Plant.at(data)) {
      plant.addNoise(ROWS);
      plant.log("in").compact();
    }
    file = Plant.columnFiles(data).get(0);
    sound = Files.readAllBytes(file);
  }

  private void requireRefusal() {
    try (Plant plant = Plant.at(data)) {
      assertThatThrownBy(() -> Plant.countNoise(plant.log("in").history()))
          .hasMessageContainingAll("is damaged", file.getFileName().toString());
    }
  }

  @Test
  void aChangedByteIsAnError() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < Integer.getInteger("tufa.flips", 40); i++) {
      byte[] flipped = sound.clone();
      flipped[random.nextInt(flipped.length)] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, flipped);
      requireRefusal();
    }
  }

  @Test
  void aFileThatIsCutLongerOrMissingIsAnErrorAndABackupSaysSo() throws IOException {
    for (int length : new int[] {0, 11, 4096, sound.length - 1, sound.length + 1}) {
      Files.write(file, Arrays.copyOf(sound, length));
      requireRefusal();
      assertThatThrownBy(() -> Backups.copy(data, root.resolve("copy" + length)))
          .hasMessageContaining("Keep your older backups");
    }
    Files.delete(file);
    requireRefusal();
    assertThatThrownBy(() -> Backups.copy(data, root.resolve("copy")))
        .hasMessageContaining("Keep your older backups");
  }

  @Test
  void anotherFileInItsPlaceIsAnErrorAndNoneIsDeletedWhileOneIsMissing() throws IOException {
    try (Plant plant = Plant.at(data)) {
      plant.addNoise(1);
      plant.log("in").compact();
    }
    Path older = file;
    file = Plant.columnFiles(data).get(0);
    Files.write(file, sound);
    requireRefusal();
    Files.move(file, older);
    requireRefusal();
    assertThat(older).exists();
  }

  @Test
  void compactionNeverGivesDamageANewChecksumAndRetentionStillDropsIt() throws IOException {
    sound[100] ^= 1;
    Files.write(file, sound);
    try (Plant plant = Plant.at(data)) {
      plant.addNoise(10);
      assertThatThrownBy(plant.log("in")::compact).hasMessageContaining("is damaged");
      assertThat(Plant.columnFiles(data)).containsExactly(file);
      assertThat(Plant.countNoise(plant.log("in").history(ROWS, Long.MAX_VALUE, 0, 9999)))
          .isEqualTo(10);
    }
    requireRefusal();
    try (Plant plant = Plant.at(data)) {
      plant.millis.addAndGet(10_000);
      plant.log("in").setRetention(new Retention(1000, Long.MAX_VALUE));
      plant.store.maintain();
      assertThat(Plant.columnFiles(data)).isEmpty();
    }
  }

  @Test
  void aDamagedSegmentOfFormatOneIsNotMigrated() throws IOException, SQLException {
    Path old = root.resolve("old");
    Plant.writeFormatOne(old, 10, 1000);
    Plant.alter(old, "UPDATE blobs SET body = zeroblob(9) WHERE major = 4000");
    try (Plant plant = Plant.at(old)) {
      assertThatThrownBy(plant.log("in")::compact).hasMessageContaining("is damaged");
      assertThatThrownBy(() -> plant.rows("in")).hasMessageContaining("is damaged");
      assertThat(Plant.countNoise(plant.log("in").history(4000, Long.MAX_VALUE, 0, 99_999)))
          .isEqualTo(6000);
    }
  }

  @Test
  void aLostDatabaseDoesNotTakeTheFilesWithIt() throws IOException {
    Files.delete(data.resolve("tufa.db"));
    Files.delete(data.resolve("tufa.lock"));
    assertThatThrownBy(() -> Plant.at(data)).hasMessageContaining("it has column files");
    assertThat(file).exists();
  }

  @Test
  void aLaterFormatIsNeitherOpenedNorBackedUp() throws SQLException {
    Plant.alter(data, "PRAGMA user_version = 3");
    assertThatThrownBy(() -> Plant.at(data)).hasMessageContaining("format version 3");
    assertThatThrownBy(() -> Backups.copy(data, root.resolve("copy")))
        .hasMessageContaining("format version 3");
  }
}
