# rpmbuild -tb tapline-VERSION.tar.gz
Name:           tapline
Version:        0.1
Release:        1%{?dist}
Summary:        Tracer for Linux that aggregates on each CPU
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64

BuildRequires:  binutils-devel bison flex gcc make protobuf-c-compiler
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(json-c) pkgconfig(libarchive) pkgconfig(libbpf)
BuildRequires:  pkgconfig(libdw) pkgconfig(libelf) pkgconfig(libevent) pkgconfig(libprotobuf-c)
BuildRequires:  pkgconfig(libxxhash) pkgconfig(zlib) zydis-devel
Requires:       %{name}-runtime = %{version}-%{release}
Requires:       dwarves gcc kmod make
Recommends:     kernel-devel
Conflicts:      systemtap-client systemtap-devel

%description
Tapline translates a script into a kernel module that aggregates on each CPU,
and merges the results in user space. This package has stap, which builds
scripts, with its libraries and examples. It is an independent implementation
of SystemTap's language, and its commands have the same names.

%package runtime
Summary:        Runs Tapline's scripts that were built elsewhere
Conflicts:      systemtap-runtime

%description runtime
This package needs no compiler and no kernel headers. It has staprun, a service
that serves a script's aggregations to Prometheus, and stapstat with its
library.

%package -n libstapstat-devel
Summary:        Development files of Tapline's library
Requires:       %{name}-runtime = %{version}-%{release}

%description -n libstapstat-devel
What a program needs to use libstapstat, and stapmark.h, with which a program
marks places for scripts to probe.

%prep
%autosetup

%build
%configure --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install
rm -f %{buildroot}%{_libdir}/libstapstat.la

%files
%{_bindir}/stap
%{_bindir}/tapline-guest
%{_datadir}/bash-completion/completions/stap
%{_datadir}/tapline
%{_datadir}/vim/vimfiles/*/tapline.vim
%{_docdir}/%{name}
%{_mandir}/man1/stap.1*
%{_mandir}/man1/tapline-guest.1*

%files runtime
%license COPYING
%{_bindir}/staprun
%{_bindir}/stapstat
%{_datadir}/bash-completion/completions/staprun
%{_libdir}/libstapstat.so.*
%{_mandir}/man1/stapstat*
%{_mandir}/man8/*
%{_prefix}/lib/systemd/system/tapline@.service

%files -n libstapstat-devel
%{_includedir}/*.h
%{_libdir}/libstapstat.so
%{_libdir}/pkgconfig/stapstat.pc
%{_mandir}/man3/*
