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
import org.jspecify.annotations.Nullable;

/** The operations on the user's files that work differently on Windows. */
final class PortableFiles {
    private static final SecureRandom RANDOM = new SecureRandom();

    private PortableFiles() {}

    /**
     * Makes a directory in {@code parent} that only this user can enter, and returns it.
     *
     * <p>A share or a volume on Windows may let its users make files but not set permissions. A file in the directory is
     * then as open as any new file there, so this refuses to hold the draft of a file that has other permissions.
     *
     * @param replaced the file that a draft in the directory will replace, if any
     */
    static Path createPrivateDirectory(Path parent, @Nullable Path replaced) throws IOException {
        Path path = unusedName(parent);
        try {
            return Platform.createPrivateDirectory(path);
        } catch (FileSystemException e) {
            if (!Platform.WINDOWS || !Files.isDirectory(path)) {
                throw e;
            }
            try {
                if (replaced != null && !access(replaced).getAcl().equals(aclOfNewFile(path))) {
                    throw new IOException(
                            "it would lose its permissions, since they cannot be set here. Write to a new file.", e);
                }
            } catch (IOException refusal) {
                Files.delete(path);
                throw refusal;
            }
            return path;
        }
    }

    private static Path unusedName(Path directory) {
        return directory.resolve(".pyferry-" + Long.toUnsignedString(RANDOM.nextLong()));
    }

    /** Gives {@code to} the permissions of {@code from}. */
    static void copyPermissions(Path from, Path to) throws IOException {
        if (Platform.WINDOWS) {
            setAcl(to, access(from).getAcl());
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
            setAcl(file, aclOfNewFile(directory));
        }
    }

    private static List<AclEntry> aclOfNewFile(Path directory) throws IOException {
        Path model = Files.createFile(unusedName(directory));
        try {
            return access(model).getAcl();
        } finally {
            Files.delete(model);
        }
    }

    /** Leaves a file alone that has the list already, since setting one may be forbidden. */
    private static void setAcl(Path file, List<AclEntry> wanted) throws IOException {
        if (!access(file).getAcl().equals(wanted)) {
            access(file).setAcl(wanted);
        }
    }

    private static AclFileAttributeView access(Path file) {
        return Files.getFileAttributeView(file, AclFileAttributeView.class);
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
