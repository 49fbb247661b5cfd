package dev.pyferry.cli.files;

import dev.pyferry.internal.system.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclFileAttributeView;
import java.security.SecureRandom;
import java.util.List;

/** The operations on the user's files that work differently on Windows. */
final class PortableFiles {
    private static final SecureRandom RANDOM = new SecureRandom();

    private PortableFiles() {}

    /** Makes a directory in {@code parent} that only this user can enter, and returns it. */
    static Path createPrivateDirectory(Path parent) throws IOException {
        Path path = unusedName(parent);
        try {
            return Platform.createPrivateDirectory(path);
        } catch (FileSystemException e) {
            // A share or a volume may let its users make files but not set permissions. A draft is then as open as
            // any new file there, which checkDraft makes sure is no loss.
            if (Platform.WINDOWS && Files.isDirectory(path)) {
                return path;
            }
            throw e;
        }
    }

    private static Path unusedName(Path directory) {
        return directory.resolve(".pyferry-" + Long.toUnsignedString(RANDOM.nextLong()));
    }

    /**
     * Fails if {@code draft}, which is not made yet, could not get the permissions of the file that it will replace. That
     * happens only where its directory could not be made private, so its rows would be open to more users than the file's.
     */
    static void checkDraft(Path replaced, Path draft) throws IOException {
        if (Platform.WINDOWS) {
            Files.createFile(draft);
            try {
                copyPermissions(replaced, draft);
            } catch (FileSystemException e) {
                throw new IOException(
                        "it has permissions of its own, and its folder does not let a new file have them. Write to"
                                + " another file.",
                        e);
            } finally {
                Files.delete(draft);
            }
        }
    }

    /** Gives {@code to} the permissions of {@code from}. */
    static void copyPermissions(Path from, Path to) throws IOException {
        if (Platform.WINDOWS) {
            List<AclEntry> wanted =
                    Files.getFileAttributeView(from, AclFileAttributeView.class).getAcl();
            AclFileAttributeView access = Files.getFileAttributeView(to, AclFileAttributeView.class);
            if (!access.getAcl().equals(wanted)) {
                access.setAcl(wanted);
            }
        } else {
            Files.setPosixFilePermissions(to, Files.getPosixFilePermissions(from));
        }
    }

    /**
     * Gives a file that was made in a private directory the permissions of a new file in {@code directory}. Only Windows
     * needs this, since a file there inherits its directory's permissions and keeps them when it is moved.
     */
    static void giveDefaultPermissions(Path file, Path directory) throws IOException {
        if (Platform.WINDOWS) {
            Path model = Files.createFile(unusedName(directory));
            try {
                copyPermissions(model, file);
            } finally {
                Files.delete(model);
            }
        }
    }

    /** Makes a file readable under a second name, and returns that name. Deleting the name leaves the file as it was. */
    static Path alias(Path name, Path file) throws IOException {
        if (!Platform.WINDOWS) {
            return Files.createSymbolicLink(name, file.toAbsolutePath());
        }
        // On Windows a symbolic link needs a privilege, so a hard link is used. A read-only file is copied instead,
        // because deleting a hard link to it would clear the read-only attribute that the two names share.
        if (Files.isWritable(file)) {
            try {
                return Files.createLink(name, file.toRealPath());
            } catch (FileSystemException e) {
                // A hard link cannot lead to another drive, so that file is copied too.
            }
        }
        try (InputStream in = Files.newInputStream(file)) {
            Files.copy(in, name);
        }
        return name;
    }
}
